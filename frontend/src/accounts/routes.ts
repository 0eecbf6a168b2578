import { CircleUser, ScrollText, Users } from "lucide-react";
import type { AppRoute } from "../app/route";
import { onDemand } from "../ui";

export const routes: AppRoute[] = [
  { path: "/join", needs: "public", page: onDemand(() => import("./JoinPage")) },
  { path: "/forgot-password", needs: "public", page: onDemand(() => import("./ForgotPasswordPage")) },
  { path: "/reset", needs: "public", page: onDemand(() => import("./ResetPage")) },
  { path: "/sign-in-failed", needs: "public", page: onDemand(() => import("./SignInFailedPage")) },
  {
    path: "/people/:tab?",
    needs: "administer",
    page: onDemand(() => import("./PeoplePage")),
    navigation: { href: "/people", label: "People", icon: Users },
  },
  {
    path: "/audit",
    needs: "administer",
    page: onDemand(() => import("./AuditPage")),
    navigation: { href: "/audit", label: "Audit log", icon: ScrollText },
  },
  {
    path: "/account",
    needs: "signed_in",
    page: onDemand(() => import("./AccountPage")),
    navigation: { href: "/account", label: "Account", icon: CircleUser },
  },
];
