import { useQuery } from "@tanstack/react-query";
import { CloudDownload, Copy, Download } from "lucide-react";
import { useMemo, useState } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { api } from "../api/client";
import { toJson } from "../api/json";
import type { RunEvent } from "../api/types";
import { Button, DataView, IconButton, Loaded, Segmented, toast, toastError } from "../ui";
import { DataTree, LongText } from "./DataTree";
import { formatBytes } from "./describe";

const FORMS = { tree: "Tree", table: "Table", json: "JSON" };
const MOST_BYTES_UNASKED = 200_000;

const useForm = create(persist(() => ({ form: "tree" as keyof typeof FORMS }), { name: "stepwell.data-form" }));

/** One choice for all the data on the page, which the browser remembers. */
export function FormSwitch() {
  const { form } = useForm();
  return (
    <Segmented
      label="Show data as"
      value={form}
      onChange={(next) => useForm.setState({ form: next })}
      options={FORMS}
    />
  );
}

const longText = (value: unknown) => (typeof value === "string" && value ? <LongText text={value} /> : undefined);

export function Data({ value }: { value: unknown }) {
  const { form } = useForm();
  const json = useMemo(() => form === "json" && toJson(value, 2), [form, value]);
  if (form === "tree") return <DataTree value={value} />;
  if (form === "table") return <DataView exactKeys value={value} renderLeaf={longText} />;
  return (
    <pre>
      <LongText text={json} />
    </pre>
  );
}

async function copy(value: unknown) {
  if (!isSecureContext) throw new Error("Browsers allow copying only over HTTPS. Download it instead.");
  await navigator.clipboard.writeText(toJson(value, 2));
  toast("Copied as JSON");
}

function download(value: unknown, name: string) {
  const href = URL.createObjectURL(new Blob([toJson(value, 2)], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** An event's data. Events leave a large value out, and it is fetched only here. */
export function EventData({ title, runId, event }: { title: string; runId: string; event: RunEvent }) {
  const size = event.omitted_bytes ?? 0;
  const [isWanted, setWanted] = useState(size <= MOST_BYTES_UNASKED);
  const whole = useQuery({
    queryKey: ["events", runId, event.seq],
    queryFn: () => api.get<RunEvent>(`runs/${runId}/events/${event.seq}/`),
    initialData: size ? undefined : event,
    enabled: isWanted,
    staleTime: Infinity,
    gcTime: 30_000,
    structuralSharing: false,
  });
  const loaded = whole.data;
  return (
    <section className="run-section" aria-label={title}>
      <div className="section-head row">
        <h3 className="section-title grow">{title}</h3>
        {loaded && (
          <>
            <IconButton icon={Copy} label="Copy as JSON" onClick={() => copy(loaded.data).catch(toastError)} />
            <IconButton
              icon={Download}
              label="Download as JSON"
              onClick={() => download(loaded.data, `${event.node}-${event.seq}.json`)}
            />
          </>
        )}
      </div>
      {isWanted || loaded ? (
        <Loaded query={whole}>{({ data }) => <Data value={data} />}</Loaded>
      ) : (
        <Button icon={CloudDownload} onClick={() => setWanted(true)}>
          Load {formatBytes(size)}
        </Button>
      )}
    </section>
  );
}
