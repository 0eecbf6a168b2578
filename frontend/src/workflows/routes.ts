import { Workflow } from "lucide-react";
import type { AppRoute } from "../app/route";
import { onDemand } from "../ui";

export const routes: AppRoute[] = [
  {
    path: "/workflows",
    needs: "observe",
    page: onDemand(() => import("./WorkflowsPage")),
    navigation: { href: "/workflows", label: "Workflows", icon: Workflow },
  },
];
