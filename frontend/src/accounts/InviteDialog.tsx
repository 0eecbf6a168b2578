import { useState } from "react";
import { api } from "../api/client";
import type { Role, Schemas } from "../api/types";
import { Dialog } from "../ui";
import { CheckList, RoleField, Secret } from "./controls";
import { EMAIL, Form, type Values } from "./Form";
import { useChange, useGroups } from "./queries";

export function InviteDialog({ onClose }: { onClose: () => void }) {
  const [role, setRole] = useState<Role>("reviewer");
  const [groups, setGroups] = useState<number[]>([]);
  const known = useGroups().data ?? [];
  const invite = useChange((values: Values) => api.post<Schemas["Link"]>("invitations/", { ...values, role, groups }));
  return (
    <Dialog
      title="Invite someone"
      description="The link creates one account and works for 7 days. Send it to that person only."
      onClose={onClose}
    >
      {invite.data ? (
        <Secret label="Invite link" value={location.origin + invite.data.path} />
      ) : (
        <Form send={invite} submit="Create link" inputs={[{ ...EMAIL, label: "E-mail (optional)" }]}>
          <RoleField value={role} onChange={setRole} />
          <CheckList label="Groups" options={known} value={groups} onChange={setGroups} />
        </Form>
      )}
    </Dialog>
  );
}
