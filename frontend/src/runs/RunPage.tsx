import "./runs.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CloudOff, RefreshCw } from "lucide-react";
import { useCallback } from "react";
import { useParams } from "wouter";
import { api } from "../api/client";
import { useKinds } from "../api/queries";
import type { Schemas, WorkflowDocument } from "../api/types";
import { withPositions } from "../graph/layout";
import { Loaded, Notice } from "../ui";
import { Debugger } from "./Debugger";
import { RunHeader } from "./RunHeader";
import { useLiveRun, type Link } from "./useProgress";

export default function RunPage() {
  const { id } = useParams<{ id: string }>();
  return <OneRun key={id} id={id} />;
}

function OneRun({ id }: { id: string }) {
  const { progress, link } = useLiveRun(id);
  const kinds = useKinds();
  const run = useQuery({
    queryKey: ["runs", id, "outline"],
    queryFn: () => api.get<Schemas["RunOutline"]>(`runs/${id}/outline/`),
  });
  const [versionId, known] = [run.data?.version, kinds.data];
  const document = useQuery({
    queryKey: ["versions", versionId, "of-a-run"],
    queryFn: async () => (await api.get<Schemas["Version"]>(`versions/${versionId}/`)).document,
    select: useCallback((raw: WorkflowDocument) => known && withPositions(raw, known), [known]),
    enabled: Boolean(versionId),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  });
  return (
    <Loaded query={run}>
      {(outline) => (
        <>
          <RunHeader run={outline} />
          <LinkNotice link={link} />
          <Loaded query={kinds}>
            {(loaded) => (
              <Loaded query={document}>
                {(drawn) => drawn && <Debugger run={outline} kinds={loaded} document={drawn} progress={progress} />}
              </Loaded>
            )}
          </Loaded>
        </>
      )}
    </Loaded>
  );
}

function LinkNotice({ link }: { link: Link }) {
  if (link === "live") return null;
  return (
    <div className="link-notice">
      {link === "away" ? (
        <Notice tone="warning" icon={CloudOff}>
          The server cannot be reached. The run does not depend on this page, which will catch up by itself.
        </Notice>
      ) : (
        <Notice icon={RefreshCw}>
          Updating every 2 seconds, because no websocket gets through. For live updates, the proxy must pass websockets
          and <code>STEPWELL_PUBLIC_URL</code> must be <code>{location.origin}</code>.
        </Notice>
      )}
    </div>
  );
}
