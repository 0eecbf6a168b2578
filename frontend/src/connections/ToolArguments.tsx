import { use, useState } from "react";
import { asText, isObject, type JsonObject } from "../api/json";
import { ConfigContext } from "../editor/form/context";
import { FieldsWidget } from "../editor/form/FieldsWidget";
import { simplify, type SettingSchema } from "../editor/form/schema";
import { ValueWidget } from "../editor/form/ValueWidget";
import { TextWidget, type WidgetProps } from "../editor/form/widgets";
import { Button, Field, humanize, Notice } from "../ui";
import { useMcpTools } from "./queries";

/** A field for each argument in the tool's schema. Without a schema, names and values are typed freely. */
export function ToolArguments(props: WidgetProps) {
  const { config } = use(ConfigContext);
  const root = useMcpTools(config.connection).data?.find(({ name }) => name === config.tool)?.schema;
  if (!root || !isObject(root.properties)) return config.tool ? <FieldsWidget {...props} /> : null;
  const { properties } = root;
  const given = isObject(props.value) ? props.value : {};
  const set = (name: string, value: unknown) =>
    props.onChange(Object.fromEntries(Object.entries({ ...given, [name]: value }).filter(([, v]) => v !== undefined)));

  return (
    <div className="setting-card stack" role="group" aria-label="Arguments">
      {Object.entries(properties).map(([name, part]) => {
        const schema = simplify(isObject(part) ? part : {}, root);
        const isRequired = Array.isArray(root.required) && root.required.includes(name);
        return (
          <Field
            key={`${String(config.tool)} ${name}`}
            label={`${humanize(name)}${isRequired ? "" : " (optional)"}`}
            hint={schema.description ?? (typeof schema.type === "string" ? TYPE_HINTS[schema.type] : undefined)}
            error={isRequired && given[name] === undefined ? "The tool needs this." : undefined}
          >
            {(control) => (
              <Argument
                {...props}
                control={control}
                schema={{ ...schema, nullable: true }}
                value={given[name]}
                onChange={(value) => set(name, value)}
              />
            )}
          </Field>
        );
      })}
      {!Object.keys(properties).length && <p className="muted">This tool takes none.</p>}
      {unknownNames(given, properties).map((name) => (
        <Notice key={name} tone="warning" actions={<Button onClick={() => set(name, undefined)}>Remove</Button>}>
          This tool lists no argument <code>{name}</code>.
        </Notice>
      ))}
    </div>
  );
}

const TYPE_HINTS: Record<string, string> = {
  integer: "A whole number",
  number: "A number",
  array: "A list",
  object: "An object",
};
const EXPRESSION = "expression";

const unknownNames = (given: JsonObject, properties: JsonObject) =>
  Object.keys(given).filter((name) => !Object.hasOwn(properties, name));

const choicesOf = (schema: SettingSchema): unknown[] | undefined =>
  Array.isArray(schema.enum) ? schema.enum : schema.type === "boolean" ? [true, false] : undefined;

function Argument(props: WidgetProps) {
  const { control, schema, value, onChange } = props;
  const choices = choicesOf(schema);
  const [isTyped, setTyped] = useState(value !== undefined && !choices?.includes(value));
  if (!choices) return schema.type === "string" ? <TextWidget {...props} /> : <ValueWidget {...props} />;
  return (
    <>
      <select
        {...control}
        className="input"
        value={isTyped ? EXPRESSION : choices.indexOf(value)}
        onChange={({ target }) => {
          setTyped(target.value === EXPRESSION);
          onChange(choices[Number(target.value)]);
        }}
      >
        <option value={-1}>Not set</option>
        {choices.map((choice, index) => (
          <option key={index} value={index}>
            {asText(choice)}
          </option>
        ))}
        <option value={EXPRESSION}>From an expression…</option>
      </select>
      {isTyped && <ValueWidget {...props} control={{ "aria-label": "Expression" }} />}
    </>
  );
}
