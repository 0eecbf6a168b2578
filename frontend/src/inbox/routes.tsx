import { Inbox } from "lucide-react";
import { useOpenReviewCount } from "../api/queries";
import type { AppRoute } from "../app/route";
import { Count, onDemand } from "../ui";

function OpenCount() {
  return <Count value={useOpenReviewCount().data?.open} />;
}

export const routes: AppRoute[] = [
  {
    path: "/inbox/:id?",
    needs: "review",
    page: onDemand(() => import("./InboxPage")),
    navigation: { href: "/inbox", label: "Inbox", icon: Inbox, badge: OpenCount },
  },
];
