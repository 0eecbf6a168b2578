import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { api, fieldErrors } from "../../api/client";
import { toJson, tryParseJson } from "../../api/json";
import type { Schemas } from "../../api/types";
import { Button, Field } from "../../ui";
import { InputFields } from "../InputFields";
import { toTyped, toValues, type Input } from "../inputs";
import { ChoiceSetting, TextSetting, type Editing } from "./controls";
import { inZone } from "./kinds";

const COMMON = {
  "Every 15 min": "*/15 * * * *",
  Hourly: "0 * * * *",
  Daily: "0 9 * * *",
  Weekdays: "0 9 * * 1-5",
  Monthly: "0 9 1 * *",
};
const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

export function ScheduleSettings({ editing, inputs }: { editing: Editing; inputs: Input[] }) {
  const { cron = "", time_zone = "" } = editing.settings;
  const zones = useId();
  const preview = useQuery({
    queryKey: ["cron", cron, time_zone],
    queryFn: async () => ({
      zone: time_zone,
      ...(await api.get<Schemas["CronPreview"]>(`cron-preview/?${new URLSearchParams({ cron, time_zone })}`)),
    }),
    placeholderData: keepPreviousData,
  });
  const timing = { ...editing, errors: fieldErrors(preview.error) };
  return (
    <>
      <div className="settings-pair">
        <TextSetting
          editing={timing}
          name="cron"
          label="Cron expression"
          className="input code"
          hint="Minute, hour, day, month, weekday"
        />
        <TextSetting editing={timing} name="time_zone" label="Time zone" list={zones} />
        <datalist id={zones}>
          {ZONES.map((zone) => (
            <option key={zone}>{zone}</option>
          ))}
        </datalist>
      </div>
      <div className="row cron-presets" role="group" aria-label="Common schedules">
        {Object.entries(COMMON).map(([label, expression]) => (
          <Button key={label} aria-pressed={cron === expression} onClick={() => editing.change({ cron: expression })}>
            {label}
          </Button>
        ))}
      </div>
      {preview.data && (
        <div className="cron-preview" role="status">
          <strong>{preview.data.in_words}</strong>
          <ol className="muted" aria-label="Next times">
            {preview.data.times.map((time) => (
              <li key={time}>{inZone(time, preview.data.zone)}</li>
            ))}
          </ol>
        </div>
      )}
      <ChoiceSetting
        editing={editing}
        name="missed"
        label="If times pass while Stepwell is down"
        choices={[
          ["run_once", "Start one run when it is back"],
          ["skip", "Skip them"],
        ]}
      />
      {inputs.length ? <DeclaredInput editing={editing} inputs={inputs} /> : <JsonInput editing={editing} />}
    </>
  );
}

function DeclaredInput({ editing, inputs }: { editing: Editing; inputs: Input[] }) {
  const [typed, setTyped] = useState(() => toTyped(inputs, editing.settings.input));
  return (
    <>
      <h3 className="section-title">Input of each run</h3>
      <InputFields
        inputs={inputs}
        typed={typed}
        errorOf={(name) => editing.errors.get(`input.${name}`)}
        onChange={(next) => {
          setTyped(next);
          editing.change({ input: toValues(inputs, next) });
        }}
      />
    </>
  );
}

function JsonInput({ editing }: { editing: Editing }) {
  const [text, setText] = useState(() => toJson(editing.settings.input, 2));
  const problem = 'This is not JSON yet. An example: {"total": 250}';
  return (
    <Field
      label="Input of each run (JSON)"
      error={tryParseJson(text) === undefined ? problem : editing.errors.get("input")}
    >
      {(control) => (
        <textarea
          {...control}
          className="input code"
          spellCheck={false}
          value={text}
          onChange={({ target }) => {
            const input = tryParseJson(target.value);
            setText(target.value);
            target.setCustomValidity(input === undefined ? problem : "");
            if (input !== undefined) editing.change({ input });
          }}
        />
      )}
    </Field>
  );
}
