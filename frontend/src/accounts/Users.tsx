import { MailPlus, SearchX } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { Badge, Button, Dialog, EmptyState, ErrorNotice, humanize, Loaded, Time } from "../ui";
import { CheckList, Confirmed, EMAIL, Form, RoleField, Secret, type Values } from "./Form";
import { useAccounts, useChange, useGroups, useUsers, type User } from "./queries";

const groupNames = ({ groups }: { groups: { name: string }[] }) => groups.map(({ name }) => name).join(", ");

export function Users({ search }: { search: string }) {
  const [editing, setEditing] = useState<User>();
  const matches = (user: User) =>
    [user.name, user.username, user.email, user.role, groupNames(user)]
      .join(" ")
      .toLowerCase()
      .includes(search.toLowerCase());
  return (
    <Loaded query={useUsers()}>
      {(users) =>
        !users.some(matches) ? (
          <EmptyState icon={SearchX} title="Nobody matches">
            Try a name, a role or a group.
          </EmptyState>
        ) : (
          <>
            <table className="table">
              <thead>
                <tr>
                  <th>Name</th>
                  <th className="optional">E-mail</th>
                  <th>Role</th>
                  <th className="optional">Groups</th>
                  <th className="optional">Last signed in</th>
                </tr>
              </thead>
              <tbody>
                {users.filter(matches).map((user) => (
                  <tr key={user.id} className={user.is_active ? undefined : "muted"}>
                    <td>
                      <button type="button" className="row-link account-row" onClick={() => setEditing(user)}>
                        {user.name}
                      </button>
                      {user.name !== user.username && <span className="muted"> {user.username}</span>}
                    </td>
                    <td className="optional muted">{user.email}</td>
                    <td>
                      {user.is_active ? (
                        <Badge tone={user.role === "admin" ? "accent" : "neutral"}>{humanize(user.role)}</Badge>
                      ) : (
                        <Badge tone="warning">Deactivated</Badge>
                      )}
                    </td>
                    <td className="optional">{groupNames(user)}</td>
                    <td className="optional muted">{user.last_login ? <Time at={user.last_login} /> : "Never"}</td>
                  </tr>
                ))}
              </tbody>
            </table>
            {editing && <UserDialog user={editing} onClose={() => setEditing(undefined)} />}
          </>
        )
      }
    </Loaded>
  );
}

function UserDialog({ user, onClose }: { user: User; onClose: () => void }) {
  const [role, setRole] = useState<User["role"]>();
  const [groups, setGroups] = useState<number[]>();
  const known = useGroups().data ?? [];
  const patch = (changes: object) => api.patch(`users/${user.id}/`, changes);
  // A role or groups that were not touched are not sent, so another admin's change to them stands.
  const save = useChange((values: Values) => patch({ ...values, role, groups }), onClose);
  const reactivate = useChange(() => patch({ is_active: true }), onClose);
  const reset = useChange(() => api.post<Schemas["Link"]>(`users/${user.id}/reset-link/`));
  if (reset.data) {
    return (
      <Dialog
        title={`Reset link for ${user.name}`}
        description="It works once, for a day. Send it to that person only."
        onClose={onClose}
      >
        <Secret label="Reset link" value={location.origin + reset.data.path} />
      </Dialog>
    );
  }
  const actions = user.is_active ? (
    <>
      <Confirmed
        label="Deactivate"
        subject={user.name}
        act={() => patch({ is_active: false })}
        onDone={onClose}
        consequence="They are signed out, their API tokens stop working, and reviews that they have claimed go back to their groups. Their history stays."
      />
      <Button busy={reset.isPending} onClick={() => reset.mutate()}>
        Reset password
      </Button>
    </>
  ) : (
    <Button busy={reactivate.isPending} onClick={() => reactivate.mutate()}>
      Reactivate
    </Button>
  );
  return (
    <Dialog
      title={user.name}
      description={`Signs in as ${user.username}${user.has_single_sign_on ? ", with single sign-on" : ""}.`}
      onClose={onClose}
    >
      <Form
        send={save}
        submit="Save"
        actions={<div className="row grow">{actions}</div>}
        inputs={[
          { name: "name", label: "Name", defaultValue: user.name },
          { ...EMAIL, defaultValue: user.email },
        ]}
      >
        <RoleField value={role ?? user.role} onChange={setRole} />
        <CheckList
          label="Groups"
          options={known}
          value={groups ?? user.groups.map(({ id }) => id)}
          onChange={setGroups}
        />
        <ErrorNotice error={reset.error ?? reactivate.error} />
      </Form>
    </Dialog>
  );
}

export function Invitations() {
  return (
    <Loaded query={useAccounts<Schemas["Invitation"][]>("invitations/")}>
      {(invitations) =>
        !invitations.length ? (
          <EmptyState icon={MailPlus} title="No invitation is pending">
            An invite link is listed here until it is used or expires.
          </EmptyState>
        ) : (
          <table className="table">
            <thead>
              <tr>
                <th>For</th>
                <th>Role</th>
                <th className="optional">Groups</th>
                <th className="optional">Invited by</th>
                <th className="optional">Expires</th>
                <td />
              </tr>
            </thead>
            <tbody>
              {invitations.map((invitation) => (
                <tr key={invitation.id}>
                  <td>{invitation.email || <span className="muted">Whoever has the link</span>}</td>
                  <td>
                    <Badge>{humanize(invitation.role)}</Badge>
                  </td>
                  <td className="optional">{groupNames(invitation)}</td>
                  <td className="optional muted">{invitation.invited_by?.name ?? "The server"}</td>
                  <td className="optional muted">
                    {new Date(invitation.expires_at).toLocaleDateString(undefined, { dateStyle: "medium" })}
                  </td>
                  <td className="account-actions">
                    <Confirmed
                      label="Revoke"
                      subject={`the link for ${invitation.email || `a new ${invitation.role}`}`}
                      consequence="It will no longer create an account."
                      act={() => api.delete(`invitations/${invitation.id}/`)}
                    />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )
      }
    </Loaded>
  );
}
