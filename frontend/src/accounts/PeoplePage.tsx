import { useQuery } from "@tanstack/react-query";
import { UserPlus } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { Badge, Button, humanize, Loaded, Page } from "../ui";
import { InviteDialog } from "./InviteDialog";

export default function PeoplePage() {
  const people = useQuery({ queryKey: ["users"], queryFn: () => api.get<Schemas["User"][]>("users/") });
  const [isInviting, setInviting] = useState(false);
  return (
    <Page
      title="People"
      actions={
        <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
          Invite
        </Button>
      }
    >
      <Loaded query={people}>
        {(users) => (
          <table className="table">
            <thead>
              <tr>
                <th>Name</th>
                <th>Username</th>
                <th>Role</th>
              </tr>
            </thead>
            <tbody>
              {users.map((user) => (
                <tr key={user.id}>
                  <td>{user.name}</td>
                  <td className="muted">{user.username}</td>
                  <td>
                    <Badge>{humanize(user.role)}</Badge>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Loaded>
      {isInviting && <InviteDialog onClose={() => setInviting(false)} />}
    </Page>
  );
}
