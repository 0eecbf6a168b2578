import { CircleUser, ScrollText, Users } from "lucide-react";
import { lazy } from "react";
import type { AppRoute } from "../app/route";

export const routes: AppRoute[] = [
  { path: "/join", needs: "public", page: lazy(() => import("./JoinPage")) },
  { path: "/forgot-password", needs: "public", page: lazy(() => import("./ForgotPasswordPage")) },
  { path: "/reset", needs: "public", page: lazy(() => import("./ResetPage")) },
  { path: "/sign-in-failed", needs: "public", page: lazy(() => import("./SignInFailedPage")) },
  {
    path: "/people/:tab?",
    needs: "administer",
    page: lazy(() => import("./PeoplePage")),
    navigation: { href: "/people", label: "People", icon: Users },
  },
  {
    path: "/audit",
    needs: "administer",
    page: lazy(() => import("./AuditPage")),
    navigation: { href: "/audit", label: "Audit log", icon: ScrollText },
  },
  {
    path: "/account",
    needs: "signed_in",
    page: lazy(() => import("./AccountPage")),
    navigation: { href: "/account", label: "Account", icon: CircleUser },
  },
];
