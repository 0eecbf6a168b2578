import { useMutation } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Role, Schemas } from "../api/types";
import { Button, Dialog, ErrorNotice, Field, humanize, toast, toastError } from "../ui";
import { ROLES } from "./roles";

export function InviteDialog({ onClose }: { onClose: () => void }) {
  const [role, setRole] = useState<Role>("reviewer");
  const invite = useMutation({ mutationFn: () => api.post<Schemas["Invitation"]>("invitations/", { role }) });
  const link = invite.data && location.origin + invite.data.path;
  return (
    <Dialog
      title="Invite someone"
      description="The link creates one account. Send it to that person only."
      onClose={onClose}
    >
      <Field label="Role" hint={ROLES[role]}>
        {(control) => (
          <select
            {...control}
            className="input"
            value={role}
            onChange={(event) => {
              setRole(event.target.value as Role);
              invite.reset();
            }}
          >
            {Object.keys(ROLES).map((name) => (
              <option key={name} value={name}>
                {humanize(name)}
              </option>
            ))}
          </select>
        )}
      </Field>
      {link && (
        <Field label="Invite link">
          {(control) => (
            <input
              {...control}
              className="input code"
              readOnly
              autoFocus
              value={link}
              onFocus={(event) => event.target.select()}
            />
          )}
        </Field>
      )}
      <ErrorNotice error={invite.error} />
      <div className="dialog-actions">
        {!link && (
          <Button variant="primary" busy={invite.isPending} onClick={() => invite.mutate()}>
            Create link
          </Button>
        )}
        {/* Browsers offer the clipboard only on https and loopback. */}
        {link && window.isSecureContext && (
          <Button
            variant="primary"
            icon={Copy}
            onClick={() => navigator.clipboard.writeText(link).then(() => toast("Link copied"), toastError)}
          >
            Copy link
          </Button>
        )}
      </div>
    </Dialog>
  );
}
