import { Bot, Globe, Mail, Wrench, type LucideIcon } from "lucide-react";
import { asText, type JsonObject } from "../api/json";
import type { Connection } from "./queries";

export type Kind = Connection["kind"];
/** A connection's settings as they are typed. */
export type Typed = Record<string, string>;

export interface ConfigField {
  name: string;
  label: string;
  hint?: string;
  example?: string;
  options?: Record<string, string>;
  lines?: boolean;
}

interface KindOfConnection {
  label: string;
  icon: LucideIcon;
  about: string;
  fields: (typed: Typed) => ConfigField[];
  initial: Typed;
  secret: string;
}

const AUTH_NAMES: Record<string, ConfigField> = {
  header: { name: "auth_name", label: "Header", example: "X-Api-Key" },
  basic: { name: "auth_name", label: "User name" },
  query: { name: "auth_name", label: "Parameter", example: "api_key" },
};

function authFields({ auth = "" }: Typed): ConfigField[] {
  const options = {
    bearer: "As a bearer token",
    header: "In a header",
    basic: "As a password (Basic)",
    query: "In the query",
  };
  const name = AUTH_NAMES[auth];
  return [{ name: "auth", label: "Send the secret", options }, ...(name ? [name] : [])];
}

export const KINDS: Record<Kind, KindOfConnection> = {
  model: {
    label: "Model",
    icon: Bot,
    about: "Any OpenAI-compatible server, for the Agent and Classify nodes.",
    fields: (typed) => [
      { name: "url", label: "Base URL", example: "https://api.openai.com/v1" },
      { name: "model", label: "Model", hint: "As the server names it. A node can choose another." },
      ...authFields(typed),
    ],
    initial: { auth: "bearer" },
    secret: "API key",
  },
  http: {
    label: "HTTP",
    icon: Globe,
    about: "A secret for the HTTP request node, which is sent only to these hosts.",
    fields: (typed) => [
      { name: "url", label: "Address", example: "https://api.example.com/me", hint: "“Test” sends a GET here." },
      { name: "other_urls", label: "Other hosts", hint: "Optional. One address on each line.", lines: true },
      ...authFields(typed),
    ],
    initial: { auth: "bearer" },
    secret: "Secret",
  },
  mcp: {
    label: "MCP",
    icon: Wrench,
    about: "A server of tools, over streamable HTTP, for the MCP tool and Agent nodes.",
    fields: (typed) => [
      { name: "url", label: "Address", example: "https://tools.example.com/mcp" },
      ...authFields(typed),
    ],
    initial: { auth: "bearer" },
    secret: "Token",
  },
  smtp: {
    label: "E-mail",
    icon: Mail,
    about: "An SMTP server, for the E-mail node.",
    fields: () => [
      { name: "sender", label: "From", example: "Support <support@example.com>" },
      { name: "host", label: "Host", example: "smtp.example.com" },
      { name: "port", label: "Port" },
      {
        name: "security",
        label: "Encryption",
        options: { starttls: "STARTTLS (usually port 587)", tls: "TLS (usually port 465)", none: "None" },
      },
      { name: "username", label: "User name", hint: "Leave it empty if the server asks for none." },
    ],
    initial: { port: "587", security: "starttls" },
    secret: "Password",
  },
};

export const asTyped = (config: JsonObject): Typed =>
  Object.fromEntries(
    Object.entries(config).map(([name, value]) => [name, Array.isArray(value) ? value.join("\n") : asText(value)]),
  );

/** Only the fields that the kind shows, so that nothing hidden is saved. */
export function asConfig(kind: Kind, typed: Typed): JsonObject {
  const given = KINDS[kind].fields(typed).filter(({ name }) => typed[name]?.trim());
  return Object.fromEntries(
    given.map(({ name, lines }) => [name, lines ? typed[name]?.trim().split(/\s+/) : typed[name]]),
  );
}

export function destinationOf({ kind, config }: Connection): string {
  return kind === "smtp" ? `${asText(config.host)}:${asText(config.port)}` : asText(config.url);
}
