import { Workflow } from "lucide-react";
import { lazy } from "react";
import type { AppRoute } from "../app/route";

export const routes: AppRoute[] = [
  {
    path: "/workflows",
    needs: "observe",
    page: lazy(() => import("./WorkflowsPage")),
    navigation: { href: "/workflows", label: "Workflows", icon: Workflow },
  },
];
