import { Pencil, Plug, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { asText } from "../api/json";
import { Badge, Button, Confirm, EmptyState, ErrorNotice, IconButton, Loaded, Notice, Page, Time } from "../ui";
import ConnectionDialog from "./ConnectionDialog";
import { destinationOf, KINDS } from "./kinds";
import { refreshConnections, useConnections, useProbe, type Connection } from "./queries";

export default function ConnectionsPage() {
  const list = useConnections();
  const [open, setOpen] = useState<Connection | "new">();
  const addButton = (label: string) => (
    <Button variant="primary" icon={Plus} onClick={() => setOpen("new")}>
      {label}
    </Button>
  );
  return (
    <Page title="Connections" actions={addButton("New connection")}>
      <Loaded query={list}>
        {(connections) =>
          connections.length ? (
            <ul className="connections">
              {connections.map((connection) => (
                <ConnectionRow key={connection.id} connection={connection} onEdit={() => setOpen(connection)} />
              ))}
            </ul>
          ) : (
            <EmptyState icon={Plug} title="No connections yet" action={addButton("Add the first one")}>
              A connection holds the address and the secret of a model, a web service, an MCP server or a mail server.
              Workflows refer to it, and never see the secret.
            </EmptyState>
          )
        }
      </Loaded>
      {open && <ConnectionDialog connection={open === "new" ? undefined : open} onClose={() => setOpen(undefined)} />}
    </Page>
  );
}

function ConnectionRow({ connection, onEdit }: { connection: Connection; onEdit: () => void }) {
  const { id, name, kind, config, allowed_in_tests, can_change, owner, updated_at } = connection;
  const { icon: Icon, label } = KINDS[kind];
  const probe = useProbe(id);
  const [isDeleting, setDeleting] = useState(false);
  return (
    <li className="stack" aria-label={name}>
      <div className="connection">
        <span className="connection-icon">
          <Icon />
        </span>
        <div className="grow">
          <h2 className="row">
            {name}
            {!allowed_in_tests && <Badge tone="warning">Barred from tests</Badge>}
          </h2>
          <p className="muted truncate">
            {[label, kind === "model" && asText(config.model), destinationOf(connection)].filter(Boolean).join(" · ")}
          </p>
        </div>
        <span className="muted connection-owner">
          {owner.name} · <Time at={updated_at} />
        </span>
        <div className="row">
          <Button busy={probe.isPending} onClick={() => probe.mutate()}>
            Test
          </Button>
          <IconButton
            icon={Pencil}
            label={`Edit ${name}`}
            disabled={!can_change}
            onClick={() => {
              probe.reset();
              onEdit();
            }}
          />
          <IconButton icon={Trash2} label={`Delete ${name}`} disabled={!can_change} onClick={() => setDeleting(true)} />
        </div>
      </div>
      {probe.data && <Notice tone={probe.data.ok ? "success" : "danger"}>{probe.data.message}</Notice>}
      <ErrorNotice error={probe.error} />
      {isDeleting && (
        <Confirm
          title={`Delete ${name}?`}
          description="Its secret is deleted too. Drafts that use it will need another, and unfinished runs will fail."
          action="Delete"
          onConfirm={() => api.delete(`connections/${id}/`).then(refreshConnections)}
          onClose={() => setDeleting(false)}
        />
      )}
    </li>
  );
}
