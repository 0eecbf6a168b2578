import { MailPlus } from "lucide-react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { Badge, EmptyState, formatDate, humanize, Loaded } from "../ui";
import { Confirmed } from "./controls";
import { groupNames, useAccounts } from "./queries";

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
                  <td className="optional muted">{formatDate(invitation.expires_at)}</td>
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
