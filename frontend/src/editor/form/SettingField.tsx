import type { FieldProps } from "@rjsf/utils";
import { use, useMemo, type ComponentType } from "react";
import { Field, humanize } from "../../ui";
import { intoForm, outOfForm } from "./cloneable";
import { ConfigContext, useProblem } from "./context";
import { FieldsWidget } from "./FieldsWidget";
import type { SettingSchema } from "./schema";
import { ValueWidget } from "./ValueWidget";
import {
  ChoiceWidget,
  CodeWidget,
  PlainTextWidget,
  ConditionWidget,
  DurationWidget,
  LongTextWidget,
  NumberWidget,
  StringWidget,
  TextWidget,
  ToggleWidget,
  type WidgetProps,
} from "./widgets";
import { WorkflowWidget } from "./WorkflowWidget";

type Widgets = Record<string, ComponentType<WidgetProps>>;

/** An area adds controls of its own by exporting `widgets` from its widgets.tsx. */
const fromAreas = import.meta.glob<Widgets>("../../*/widgets.tsx", { eager: true, import: "widgets" });

/** By the schema's `widget`, or else its type. */
const WIDGETS: Widgets = {
  ...Object.fromEntries(Object.values(fromAreas).flatMap((own) => Object.entries(own))),
  text: TextWidget,
  "long-text": LongTextWidget,
  "plain-text": PlainTextWidget,
  code: CodeWidget,
  workflow: WorkflowWidget,
  condition: ConditionWidget,
  value: ValueWidget,
  fields: FieldsWidget,
  duration: DurationWidget,
  choice: ChoiceWidget,
  string: StringWidget,
  number: NumberWidget,
  integer: NumberWidget,
  boolean: ToggleWidget,
};

export function SettingField({ schema: given, formData, fieldPathId, onChange }: FieldProps<unknown>) {
  const schema: SettingSchema = given;
  const { path, $id } = fieldPathId;
  const problem = useProblem(fieldPathId, { withParts: true });
  const Widget = WIDGETS[schema.widget ?? (schema.enum ? "choice" : "")] ?? WIDGETS[String(schema.type)] ?? ValueWidget;
  const { config, workflowId } = use(ConfigContext);
  const value = useMemo(() => outOfForm(formData), [formData]);
  const last = path.at(-1);
  const isListItem = typeof last === "number";
  const label = isListItem ? `${humanize(String(path.at(-2)))} ${last + 1}` : (schema.title ?? humanize(String(last)));
  return (
    <div className={Widget === ToggleWidget ? "setting-toggle" : undefined}>
      <Field label={label} hideLabel={isListItem} hint={schema.description} error={problem}>
        {(control) => (
          <Widget
            control={control}
            schema={schema}
            value={value}
            config={config}
            workflowId={workflowId}
            path={path}
            onChange={(changed) => onChange(intoForm(changed), path, undefined, $id)}
          />
        )}
      </Field>
    </div>
  );
}
