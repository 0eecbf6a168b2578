import "./notices.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Mail, Plus, Webhook } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { refetch } from "../api/queryClient";
import type { Schemas } from "../api/types";
import { Badge, Button, Loaded, Page, plural, Time, toastError } from "../ui";
import { ChannelDialog } from "./ChannelDialog";

const REFRESH_MS = 2000;
const STATES = {
  pending: ["Sending", "warning"],
  sent: ["Sent", "success"],
  failed: ["Failed", "danger"],
} as const;

function useSend() {
  return useMutation({
    mutationFn: ({ path = "", channel }: { path?: string; channel?: string }) =>
      api.post(`notices/messages/${path}`, { channel }),
    onSuccess: () => refetch("notices"),
    onError: toastError,
  });
}

export default function NoticesPage() {
  const query = useQuery({ queryKey: ["notices"], queryFn: () => api.get<Schemas["NoticeSetup"]>("notices/") });
  const [editing, setEditing] = useState<{ channel?: Schemas["NoticeChannel"] }>();
  const send = useSend();
  return (
    <Page
      title="Notices"
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setEditing({})}>
          Add a channel
        </Button>
      }
    >
      <Loaded query={query}>
        {({ mail_server: server, people_without_email: unreachable, link_base: linkBase, channels, kinds }) => (
          <div className="notices stack">
            <p className="muted">
              Reviewers hear of their reviews, and a workflow's owner of its failed runs. Links lead to {linkBase}.
            </p>
            <div className="card">
              <div className="notices-route row">
                <Mail />
                <div className="grow">
                  <strong>E-mail</strong>
                  <p className="muted">
                    {server ? (
                      `Sent through ${server}.`
                    ) : (
                      <>
                        Off. To turn it on, set <code>STEPWELL_EMAIL_URL</code> and restart.
                      </>
                    )}
                    {server && unreachable > 0 && ` No address is known for ${plural(unreachable, "reviewer")}.`}
                  </p>
                </div>
                {server && <Button onClick={() => send.mutate({})}>Send me a test</Button>}
              </div>
              {channels.map((channel) => (
                <div key={channel.id} className="notices-route row">
                  <Webhook />
                  <div className="grow">
                    <strong>{channel.name}</strong>
                    <p className="muted">
                      {channel.host} · {plural(channel.kinds.length, "kind")} of notice
                      {channel.group && ` · only ${channel.group}`}
                    </p>
                  </div>
                  <Button onClick={() => send.mutate({ channel: channel.id })}>Send a test</Button>
                  <Button onClick={() => setEditing({ channel })}>Change</Button>
                </div>
              ))}
              {!channels.length && (
                <p className="notices-route row muted">
                  <Webhook />
                  Add a channel to post to Slack, Mattermost or a service of your own.
                </p>
              )}
            </div>
            <h2 className="section-title">Latest messages</h2>
            <Messages />
            {editing && <ChannelDialog channel={editing.channel} kinds={kinds} onClose={() => setEditing(undefined)} />}
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Messages() {
  const send = useSend();
  const query = useQuery({
    queryKey: ["notices", "messages"],
    queryFn: () => api.get<{ results: Schemas["NoticeMessage"][] }>("notices/messages/?limit=100"),
    refetchInterval: REFRESH_MS,
  });
  return (
    <Loaded query={query}>
      {({ results }) =>
        results.length ? (
          <div className="card">
            {results.map(({ id, to, subject, status = "pending", error, created_at: createdAt }) => (
              <div key={id} className="notices-route row">
                <div className="grow">
                  <p className="truncate">{subject}</p>
                  <p className="muted">
                    To {to} · <Time at={createdAt} />
                  </p>
                  {error && (
                    <p className="field-error">
                      {error}
                      {status === "pending" && " It will be tried again."}
                    </p>
                  )}
                </div>
                {status === "failed" && (
                  <Button onClick={() => send.mutate({ path: `${id}/retry/` })}>Send again</Button>
                )}
                <Badge tone={STATES[status][1]}>{STATES[status][0]}</Badge>
              </div>
            ))}
          </div>
        ) : (
          <p className="muted">Nothing has been sent yet.</p>
        )
      }
    </Loaded>
  );
}
