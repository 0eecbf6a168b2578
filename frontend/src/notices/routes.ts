import { Bell } from "lucide-react";
import { lazy } from "react";
import type { AppRoute } from "../app/route";

export const routes: AppRoute[] = [
  {
    path: "/notices",
    needs: "administer",
    page: lazy(() => import("./NoticesPage")),
    navigation: { href: "/notices", label: "Notices", icon: Bell },
  },
];
