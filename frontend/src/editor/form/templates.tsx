import type {
  ArrayFieldItemTemplateProps,
  ArrayFieldTemplateProps,
  FieldTemplateProps,
  ObjectFieldTemplateProps,
} from "@rjsf/utils";
import { ArrowUp, Plus, X } from "lucide-react";
import { use, useState, type ReactNode } from "react";
import { isObject, type JsonObject } from "../../api/json";
import { groupBy } from "../../graph/groupBy";
import { Button, IconButton, Segmented } from "../../ui";
import { ConfigContext, useProblem } from "./context";
import type { SettingSchema } from "./schema";

function Fold({
  title,
  startsOpen,
  hasProblem,
  children,
}: {
  title: string;
  startsOpen: boolean;
  hasProblem: boolean;
  children: ReactNode;
}) {
  const [isOpen, setOpen] = useState(startsOpen);
  if (hasProblem && !isOpen) setOpen(true);
  return (
    <details className="fold" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{title}</summary>
      {isOpen && <div className="stack">{children}</div>}
    </details>
  );
}

/** A declared field shows its name and type side by side, its choices when it has any, and the rest on request. */
function sectionOf(name: string, schema: SettingSchema, value: JsonObject): string | undefined {
  const parts = (schema.properties ?? {}) as Record<string, SettingSchema>;
  if (!parts.name || !parts.type?.enum) return parts[name]?.section;
  if (name === "name" || name === "type") return SIDE_BY_SIDE;
  return name === "choices" && value.type === "choice" ? undefined : "More";
}
const SIDE_BY_SIDE = "";

function ObjectFieldTemplate({ properties, fieldPathId, title, schema, formData }: ObjectFieldTemplateProps<unknown>) {
  const problem = useProblem(fieldPathId, { withParts: false });
  const { config, problems } = use(ConfigContext);
  const { path } = fieldPathId;
  const sections = groupBy(properties, ({ name }) => sectionOf(name, schema, isObject(formData) ? formData : {}));
  const contents = (section: string | undefined) => sections.get(section)?.map(({ content }) => content);
  const isFaulty = (name: string) =>
    problems.some(({ setting }) => `${setting}.`.startsWith(`${[...path, name].join(".")}.`));
  return (
    <div className="stack">
      {typeof path.at(-1) === "string" && <h3 className="section-title">{title}</h3>}
      {sections.has(SIDE_BY_SIDE) && <div className="declared-field">{contents(SIDE_BY_SIDE)}</div>}
      {contents(undefined)}
      {/* Inherited settings, such as retries, come first in the schema and belong last. */}
      {[...sections]
        .toSorted(([, one], [, other]) => Number(one[0] === properties[0]) - Number(other[0] === properties[0]))
        .map(
          ([section, parts]) =>
            section && (
              <Fold
                key={section}
                title={section}
                startsOpen={!path.length && parts.some(({ name }) => name in config)}
                hasProblem={parts.some(({ name }) => isFaulty(name))}
              >
                {contents(section)}
              </Fold>
            ),
        )}
      {problem && <p className="field-error">{problem}</p>}
    </div>
  );
}

function ArrayFieldTemplate({ schema, items, canAdd, onAddClick, fieldPathId }: ArrayFieldTemplateProps) {
  const problem = useProblem(fieldPathId, { withParts: false });
  const { config, setSetting } = use(ConfigContext);
  const name = String(fieldPathId.path[0]);
  // For an optional list, "not set" and "empty" mean different things.
  const isOptional = (schema as SettingSchema).nullable && fieldPathId.path.length === 1;
  const isUnset = isOptional && !Array.isArray(config[name]);
  return (
    <div className="setting-group" role="group" aria-label={schema.title}>
      <div className="row">
        <span className="field-label grow">{schema.title}</span>
        {isOptional && (
          <Segmented
            label={`Whether ${schema.title} is set`}
            value={isUnset ? "unset" : "listed"}
            options={{ unset: "Not set", listed: "List" }}
            onChange={(choice) => setSetting(name, choice === "listed" ? [] : undefined)}
          />
        )}
      </div>
      {schema.description && <p className="field-hint">{schema.description}</p>}
      {items}
      {problem && <p className="field-error">{problem}</p>}
      {canAdd && !isUnset && (
        <Button icon={Plus} onClick={onAddClick}>
          Add
        </Button>
      )}
    </div>
  );
}

function ArrayFieldItemTemplate({ children, schema, buttonsProps, index }: ArrayFieldItemTemplateProps) {
  return (
    <div className={schema.properties ? "setting-item setting-card" : "setting-item"}>
      <div className="grow">{children}</div>
      <div className="setting-item-actions">
        <IconButton
          icon={ArrowUp}
          label={`Move item ${index + 1} up`}
          disabled={!buttonsProps.hasMoveUp}
          onClick={buttonsProps.onMoveUpItem}
        />
        <IconButton icon={X} label={`Remove item ${index + 1}`} onClick={buttonsProps.onRemoveItem} />
      </div>
    </div>
  );
}

export const TEMPLATES = {
  ObjectFieldTemplate,
  ArrayFieldTemplate,
  ArrayFieldItemTemplate,
  FieldTemplate: ({ children }: FieldTemplateProps) => children,
  ButtonTemplates: { SubmitButton: () => null },
};
