import { lazy } from "react";
import type { AppRoute } from "../app/route";

export const routes: AppRoute[] = [
  { path: "/workflows/:id", needs: "observe", page: lazy(() => import("./EditorPage")), wide: true },
];
