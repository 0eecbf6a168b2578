import { ChartColumn } from "lucide-react";
import type { AppRoute } from "../app/route";
import { onDemand } from "../ui";

export const routes: AppRoute[] = [
  {
    path: "/dashboard",
    needs: "observe",
    page: onDemand(() => import("./DashboardPage")),
    navigation: { href: "/dashboard", label: "Dashboard", icon: ChartColumn },
  },
];
