import { Activity } from "lucide-react";
import { lazy } from "react";
import type { AppRoute } from "../app/route";

export const routes: AppRoute[] = [
  {
    path: "/runs",
    needs: "observe",
    page: lazy(() => import("./RunsPage")),
    navigation: { href: "/runs", label: "Runs", icon: Activity },
  },
  { path: "/runs/:id", needs: "observe", page: lazy(() => import("./RunPage")), wide: true },
];
