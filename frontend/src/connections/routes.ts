import { Plug } from "lucide-react";
import { lazy } from "react";
import type { AppRoute } from "../app/route";

export const routes: AppRoute[] = [
  {
    path: "/connections",
    needs: "design",
    page: lazy(() => import("./ConnectionsPage")),
    navigation: { href: "/connections", label: "Connections", icon: Plug },
  },
];
