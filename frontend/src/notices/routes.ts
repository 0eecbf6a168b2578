import { Bell } from "lucide-react";
import type { AppRoute } from "../app/route";
import { onDemand } from "../ui";

export const routes: AppRoute[] = [
  {
    path: "/notices",
    needs: "administer",
    page: onDemand(() => import("./NoticesPage")),
    navigation: { href: "/notices", label: "Notices", icon: Bell },
  },
];
