import type { AppRoute } from "../app/route";
import { onDemand } from "../ui";

export const routes: AppRoute[] = [
  { path: "/workflows/:id", needs: "observe", page: onDemand(() => import("./EditorPage")), wide: true },
];
