import { useState } from "react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { Button, Dialog, ErrorNotice } from "../ui";
import { CheckList, Confirmed, RoleField, Secret } from "./controls";
import { changedIn, EMAIL, Form, type Values } from "./Form";
import { useChange, useGroups, type User } from "./queries";

export function UserDialog({ user, onClose }: { user: User; onClose: () => void }) {
  const [role, setRole] = useState<User["role"]>();
  const [groups, setGroups] = useState<number[]>();
  const known = useGroups().data ?? [];
  const patch = (changes: object) => api.patch(`users/${user.id}/`, changes);
  // What was not touched is not sent, so another admin's change to it stands.
  const save = useChange((values: Values) => patch({ ...changedIn(values, user), role, groups }), onClose);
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
