import { KeySquare } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { Badge, Dialog, EmptyState, Field, formatDate, Loaded, Time, useNow } from "../ui";
import { Confirmed, Secret } from "./controls";
import { Form, type Values } from "./Form";
import { useAccounts, useChange } from "./queries";

const LIFETIMES = [
  { days: 30, label: "In 30 days" },
  { days: 90, label: "In 90 days" },
  { days: 365, label: "In a year" },
  { days: 0, label: "Never" },
];

function Expiry({ at }: { at: string | null }) {
  const now = useNow();
  if (!at) return "Never";
  return Date.parse(at) <= now ? <Badge tone="warning">Expired</Badge> : formatDate(at);
}

export function Tokens({ everyone = false }: { everyone?: boolean }) {
  return (
    <Loaded query={useAccounts<Schemas["Token"][]>(`tokens/?everyone=${everyone}`)}>
      {(tokens) =>
        !tokens.length ? (
          <EmptyState icon={KeySquare} title="No API tokens">
            A token lets a script call the API with its owner’s role.
          </EmptyState>
        ) : (
          <table className="table">
            <thead>
              <tr>
                <th>Token</th>
                {everyone && <th>Owner</th>}
                <th className="optional">Last used</th>
                <th>Expires</th>
                <td />
              </tr>
            </thead>
            <tbody>
              {tokens.map((token) => (
                <tr key={token.id}>
                  <td>
                    <strong>{token.name}</strong> <code className="muted">…{token.ending}</code>
                  </td>
                  {everyone && <td>{token.user.name}</td>}
                  <td className="optional muted">{token.last_used_at ? <Time at={token.last_used_at} /> : "Never"}</td>
                  <td className="muted">
                    <Expiry at={token.expires_at} />
                  </td>
                  <td className="account-actions">
                    <Confirmed
                      label="Revoke"
                      subject={token.name}
                      consequence="Whatever uses this token stops working at once."
                      act={() => api.delete(`tokens/${token.id}/`)}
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

export function NewTokenDialog({ onClose }: { onClose: () => void }) {
  const [days, setDays] = useState(90);
  const create = useChange((values: Values) => {
    const expires_at = days ? new Date(Date.now() + days * 86_400_000).toISOString() : null;
    return api.post<Schemas["NewToken"]>("tokens/", { ...values, expires_at });
  });
  return (
    <Dialog
      title="New API token"
      description="It can do whatever you can. Send it as “Authorization: Bearer …”."
      onClose={onClose}
    >
      {create.data ? (
        <Secret label="Your token" value={create.data.secret} />
      ) : (
        <Form
          send={create}
          submit="Create token"
          inputs={[{ name: "name", label: "Name", hint: "What will use it.", required: true, maxLength: 100 }]}
        >
          <Field label="Expires">
            {(control) => (
              <select
                {...control}
                className="input"
                value={days}
                onChange={(event) => setDays(Number(event.target.value))}
              >
                {LIFETIMES.map((lifetime) => (
                  <option key={lifetime.days} value={lifetime.days}>
                    {lifetime.label}
                  </option>
                ))}
              </select>
            )}
          </Field>
        </Form>
      )}
    </Dialog>
  );
}
