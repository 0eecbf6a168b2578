import "./form.css";
// Not the package root, which also imports ajv for its test helpers.
import Form from "@rjsf/core/lib/components/Form.js";
import type { ValidatorType } from "@rjsf/utils";
import { useMemo } from "react";
import type { JsonObject } from "../../api/json";
import type { NodeKind, Problem, WorkflowNode } from "../../api/types";
import { Button, Notice } from "../../ui";
import { intoForm, outOfForm } from "./cloneable";
import { ConfigContext } from "./context";
import { defaultsOf, simplify, uiSchemaFor, withoutDefaults } from "./schema";
import { SettingField } from "./SettingField";
import { TEMPLATES } from "./templates";

/** The server validates. A validator here would compile code, which a strict CSP forbids. */
const NO_VALIDATOR: ValidatorType = {
  isValid: () => true,
  rawValidation: () => ({}),
  validateFormData: () => ({ errors: [], errorSchema: {} }),
};
const FIELDS = { setting: SettingField };
const INVENT_NOTHING = { emptyObjectFields: "skipDefaults", arrayMinItems: { populate: "never" } } as const;
const NO_CONFIG: JsonObject = {};

interface SettingsFormProps {
  kind: NodeKind;
  config: JsonObject | undefined;
  problems: Problem[];
  workflowId?: string;
  node?: WorkflowNode;
  readOnly?: boolean;
  dataKey?: string;
  onChange: (config: JsonObject) => void;
}

export function SettingsForm({ kind, config = NO_CONFIG, problems, onChange, ...about }: SettingsFormProps) {
  const { schema, uiSchema, defaults } = useMemo(() => {
    const simple = simplify(kind.schema);
    return { schema: simple, uiSchema: uiSchemaFor(simple), defaults: defaultsOf(simple) };
  }, [kind]);
  const data = useMemo(() => intoForm({ ...defaults, ...config }), [defaults, config]);
  const setSetting = (name: string, value: unknown) =>
    onChange(withoutDefaults({ ...config, [name]: value }, defaults, config));
  const unknownNames = Object.keys(config).filter((name) => !(name in (schema.properties ?? {})));

  return (
    <ConfigContext value={{ config, problems, setSetting, ...about }}>
      <Form
        tagName="div"
        schema={schema}
        uiSchema={uiSchema}
        formData={data}
        fields={FIELDS}
        templates={TEMPLATES}
        validator={NO_VALIDATOR}
        experimental_defaultFormStateBehavior={INVENT_NOTHING}
        // A change that names no field is the library tidying up, and viewing must never write.
        onChange={(event, fieldId) =>
          fieldId && onChange(withoutDefaults(outOfForm(event.formData as JsonObject), defaults, config))
        }
      />
      {unknownNames.map((name) => (
        <Notice key={name} tone="warning" actions={<Button onClick={() => setSetting(name, undefined)}>Remove</Button>}>
          This kind has no setting <code>{name}</code>.
        </Notice>
      ))}
    </ConfigContext>
  );
}
