import { SearchX } from "lucide-react";
import { useState } from "react";
import { Badge, EmptyState, humanize, Loaded, Time, useFirst } from "../ui";
import { groupNames, useUsers, type User } from "./queries";
import { UserDialog } from "./UserDialog";

const AT_ONCE = 100;

export function Users({ search }: { search: string }) {
  const [editing, setEditing] = useState<User>();
  const matches = (user: User) =>
    [user.name, user.username, user.email, user.role, groupNames(user)]
      .join(" ")
      .toLowerCase()
      .includes(search.toLowerCase());
  const users = useUsers();
  const [shown, more] = useFirst(users.data?.filter(matches) ?? [], AT_ONCE);
  return (
    <Loaded query={users}>
      {() =>
        !shown.length ? (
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
                {shown.map((user) => (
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
            {more && <div className="load-more">{more}</div>}
            {editing && <UserDialog user={editing} onClose={() => setEditing(undefined)} />}
          </>
        )
      }
    </Loaded>
  );
}
