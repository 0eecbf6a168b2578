import "./accounts.css";
import { ScrollText } from "lucide-react";
import { useDeferredValue, useState } from "react";
import { usePagedList } from "../api/queries";
import type { Schemas } from "../api/types";
import { EmptyState, formatMoment, Loaded, LoadMore, Options, Page, SearchBox } from "../ui";
import { useUsers } from "./queries";

const TOPICS = {
  "": "Everything",
  workflow: "Workflows",
  review: "Decisions",
  connection: "Connections",
  trigger: "Triggers",
  user: "Users and roles",
  group: "Groups",
  invitation: "Invitations",
  password: "Passwords",
  token: "API tokens",
};

export default function AuditPage() {
  const [search, setSearch] = useState("");
  const [action, setAction] = useState("");
  const [user, setUser] = useState("");
  const users = useUsers().data ?? [];
  const list = usePagedList<Schemas["AuditEntry"]>("audit", { search: useDeferredValue(search), action, user });
  return (
    <Page
      title="Audit log"
      actions={
        <>
          <SearchBox label="Search the log" value={search} onChange={setSearch} />
          <select
            className="input audit-filter"
            aria-label="Topic"
            value={action}
            onChange={(event) => setAction(event.target.value)}
          >
            <Options of={TOPICS} />
          </select>
          <select
            className="input audit-filter"
            aria-label="Done by"
            value={user}
            onChange={(event) => setUser(event.target.value)}
          >
            <option value="">Anyone</option>
            {users.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        </>
      }
    >
      <Loaded query={list}>
        {(entries) =>
          !entries.length ? (
            <EmptyState icon={ScrollText} title="No entries match">
              Publishing, decisions and changes to connections, people and tokens are recorded here.
            </EmptyState>
          ) : (
            <>
              {/* oxlint-disable-next-line no-noninteractive-tabindex -- it has no links, and a keyboard must scroll it */}
              <table className="table audit" tabIndex={0}>
                <thead>
                  <tr>
                    <th>When</th>
                    <th>Who</th>
                    <th>What</th>
                    <th className="optional">Action</th>
                  </tr>
                </thead>
                <tbody>
                  {entries.map((entry) => (
                    <tr key={entry.id}>
                      <td className="muted">
                        <time dateTime={entry.created_at}>{formatMoment(entry.created_at)}</time>
                      </td>
                      <td>{entry.user?.name ?? <span className="muted">The server</span>}</td>
                      <td className="audit-summary">{entry.summary}</td>
                      <td className="optional">
                        <code className="muted">{entry.action}</code>
                      </td>
                    </tr>
                  ))}
                </tbody>
              </table>
              <LoadMore list={list} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
