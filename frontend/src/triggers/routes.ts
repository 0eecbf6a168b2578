import { lazy } from "react";
import type { AppRoute } from "../app/route";

export const routes: AppRoute[] = [
  { path: "/workflows/:id/triggers", needs: "observe", page: lazy(() => import("./settings/TriggersPage")) },
  { path: "/workflows/:id/batches/new", needs: "design", page: lazy(() => import("./batch/NewBatchPage")) },
  { path: "/batches/:id", needs: "observe", page: lazy(() => import("./batch/BatchPage")) },
  { path: "/forms/:secret", needs: "public", page: lazy(() => import("./form/FormPage")) },
];
