import "./accounts.css";
import { Plus, UserPlus } from "lucide-react";
import { useState } from "react";
import { useLocation, useParams } from "wouter";
import { Button, Page, SearchBox, Segmented } from "../ui";
import { GroupDialog, Groups } from "./Groups";
import { Invitations } from "./Invitations";
import { InviteDialog } from "./InviteDialog";
import { Tokens } from "./Tokens";
import { Users } from "./Users";

const TABS = { users: "Users", invitations: "Pending", groups: "Groups", tokens: "API tokens" };
type Tab = keyof typeof TABS;

export default function PeoplePage() {
  const { tab: given = "" } = useParams();
  const tab = (Object.hasOwn(TABS, given) ? given : "users") as Tab;
  const [, navigate] = useLocation();
  const [search, setSearch] = useState("");
  const [isAdding, setAdding] = useState(false);
  const Adding = tab === "groups" ? GroupDialog : InviteDialog;
  return (
    <Page
      title="People"
      actions={
        <>
          {tab === "users" && <SearchBox label="Search people" value={search} onChange={setSearch} />}
          <Segmented label="Show" options={TABS} value={tab} onChange={(next) => navigate(`/people/${next}`)} />
          <Button variant="primary" icon={tab === "groups" ? Plus : UserPlus} onClick={() => setAdding(true)}>
            {tab === "groups" ? "New group" : "Invite"}
          </Button>
        </>
      }
    >
      {tab === "users" && <Users search={search} />}
      {tab === "invitations" && <Invitations />}
      {tab === "groups" && <Groups />}
      {tab === "tokens" && <Tokens everyone />}
      {isAdding && <Adding onClose={() => setAdding(false)} />}
    </Page>
  );
}
