import { Activity } from "lucide-react";
import { lazy } from "react";
import type { AppRoute } from "../app/route";
import { RunRoute } from "./RunRoute";

export const routes: AppRoute[] = [
  {
    path: "/runs",
    needs: "observe",
    page: lazy(() => import("./RunsPage")),
    navigation: { href: "/runs", label: "Runs", icon: Activity },
  },
  { path: "/runs/:id", needs: "observe", page: RunRoute, wide: true },
];
