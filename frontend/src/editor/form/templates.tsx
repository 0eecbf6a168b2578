import type {
  ArrayFieldItemTemplateProps,
  ArrayFieldTemplateProps,
  FieldTemplateProps,
  ObjectFieldTemplateProps,
} from "@rjsf/utils";
import { ArrowUp, Plus, X } from "lucide-react";
import { use } from "react";
import { Button, IconButton, Segmented } from "../../ui";
import { ConfigContext, useProblem } from "./context";
import type { SettingSchema } from "./schema";

function ObjectFieldTemplate({ properties, fieldPathId, title }: ObjectFieldTemplateProps) {
  const problem = useProblem(fieldPathId, { withParts: false });
  return (
    <div className="stack">
      {typeof fieldPathId.path.at(-1) === "string" && <h3 className="section-title">{title}</h3>}
      {properties.map(({ content }) => content)}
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
