import { Users } from "lucide-react";
import { lazy } from "react";
import type { AppRoute } from "../app/route";

export const routes: AppRoute[] = [
  { path: "/join", needs: "public", page: lazy(() => import("./JoinPage")) },
  {
    path: "/people",
    needs: "administer",
    page: lazy(() => import("./PeoplePage")),
    navigation: { href: "/people", label: "People", icon: Users },
  },
];
