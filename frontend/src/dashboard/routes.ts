import { ChartColumn } from "lucide-react";
import { lazy } from "react";
import type { AppRoute } from "../app/route";

export const routes: AppRoute[] = [
  {
    path: "/dashboard",
    needs: "observe",
    page: lazy(() => import("./DashboardPage")),
    navigation: { href: "/dashboard", label: "Dashboard", icon: ChartColumn },
  },
];
