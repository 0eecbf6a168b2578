import type { AppRoute } from "../app/route";
import { onDemand } from "../ui";

export const routes: AppRoute[] = [
  { path: "/workflows/:id/triggers", needs: "observe", page: onDemand(() => import("./settings/TriggersPage")) },
  { path: "/workflows/:id/batches/new", needs: "design", page: onDemand(() => import("./batch/NewBatchPage")) },
  { path: "/batches/:id", needs: "observe", page: onDemand(() => import("./batch/BatchPage")) },
  { path: "/forms/:secret", needs: "public", page: onDemand(() => import("./form/FormPage")) },
];
