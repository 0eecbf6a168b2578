import { Activity } from "lucide-react";
import type { AppRoute } from "../app/route";
import { onDemand } from "../ui";

export const routes: AppRoute[] = [
  {
    path: "/runs",
    needs: "observe",
    page: onDemand(() => import("./RunsPage")),
    navigation: { href: "/runs", label: "Runs", icon: Activity },
  },
  { path: "/runs/:id", needs: "observe", page: onDemand(() => import("./RunPage")), wide: true },
];
