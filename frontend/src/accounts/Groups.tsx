import { UsersRound } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { Dialog, EmptyState, Loaded } from "../ui";
import { CheckList, Confirmed } from "./controls";
import { Form, type Values } from "./Form";
import { useChange, useGroups, useUsers, type Group, type User } from "./queries";

const NAMES_SHOWN = 6;

function memberNames({ members }: Group): string {
  const names = members
    .slice(0, NAMES_SHOWN)
    .map(({ name }) => name)
    .join(", ");
  return members.length > NAMES_SHOWN ? `${names} and ${members.length - NAMES_SHOWN} more` : names || "Nobody";
}

export function Groups() {
  const [editing, setEditing] = useState<Group>();
  return (
    <Loaded query={useGroups()}>
      {(groups) =>
        !groups.length ? (
          <EmptyState icon={UsersRound} title="No groups yet">
            Assign reviews to a group, such as Finance, and any of its members can decide them.
          </EmptyState>
        ) : (
          <>
            <table className="table">
              <thead>
                <tr>
                  <th>Group</th>
                  <th>Members</th>
                </tr>
              </thead>
              <tbody>
                {groups.map((group) => (
                  <tr key={group.id}>
                    <td>
                      <button type="button" className="row-link account-row" onClick={() => setEditing(group)}>
                        {group.name}
                      </button>
                    </td>
                    <td className="muted">{memberNames(group)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
            {editing && <GroupDialog group={editing} onClose={() => setEditing(undefined)} />}
          </>
        )
      }
    </Loaded>
  );
}

function asOption({ id, name, role, is_active, may }: User) {
  return { id, name, note: !is_active ? "deactivated" : may.includes("review") ? role : `${role}, cannot review` };
}

export function GroupDialog({ group, onClose }: { group?: Group; onClose: () => void }) {
  const [members, setMembers] = useState(group?.members.map(({ id }) => id) ?? []);
  const users = useUsers().data ?? [];
  const save = useChange(
    (values: Values) =>
      group ? api.put(`groups/${group.id}/`, { members }) : api.post("groups/", { ...values, members }),
    onClose,
  );
  return (
    <Dialog
      title={group?.name ?? "New group"}
      description="Members see the reviews that are assigned to the group."
      onClose={onClose}
    >
      <Form
        send={save}
        submit={group ? "Save" : "Create group"}
        inputs={
          group
            ? []
            : [
                {
                  name: "name",
                  label: "Name",
                  hint: "Workflows refer to it by this name, so it cannot be changed.",
                  required: true,
                },
              ]
        }
        actions={
          group && (
            <div className="grow">
              <Confirmed
                label="Delete"
                subject={group.name}
                act={() => api.delete(`groups/${group.id}/`)}
                onDone={onClose}
                consequence="Its open reviews must be reassigned first. A workflow that still names it may fail at its review."
              />
            </div>
          )
        }
      >
        <CheckList label="Members" options={users.map(asOption)} value={members} onChange={setMembers} />
      </Form>
    </Dialog>
  );
}
