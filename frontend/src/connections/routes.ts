import { Plug } from "lucide-react";
import type { AppRoute } from "../app/route";
import { onDemand } from "../ui";

export const routes: AppRoute[] = [
  {
    path: "/connections",
    needs: "design",
    page: onDemand(() => import("./ConnectionsPage")),
    navigation: { href: "/connections", label: "Connections", icon: Plug },
  },
];
