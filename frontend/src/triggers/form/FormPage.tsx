import "../triggers.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleSlash } from "lucide-react";
import { useEffect, useRef } from "react";
import { useParams, useSearchParams } from "wouter";
import SignInPage from "../../accounts/SignInPage";
import { api, ApiError, fieldErrors } from "../../api/client";
import type { Schemas } from "../../api/types";
import { Button, EmptyState, ErrorNotice, Loaded, Logo } from "../../ui";
import { InputFields } from "../InputFields";
import { toValues } from "../inputs";
import { Receipt } from "./Receipt";
import { useAnswers } from "./useAnswers";

export default function FormPage() {
  const { secret = "" } = useParams();
  const [query, setQuery] = useSearchParams();
  const form = useQuery({ queryKey: ["form", secret], queryFn: () => api.get<Schemas["Form"]>(`forms/${secret}/`) });
  const refusal = form.error instanceof ApiError && !form.error.isTemporary ? form.error : undefined;
  const sent = query.get("sent");
  useEffect(() => {
    document.title = form.data?.title ?? "Form";
  }, [form.data?.title]);

  if (refusal?.status === 401) return <SignInPage needsFirstAdmin={false} />;
  return (
    <main className="form-page">
      <div className="card stack">
        {sent ? (
          <Receipt secret={secret} run={sent} title={form.data?.title} onAnother={() => setQuery({})} />
        ) : refusal && !form.data ? (
          <EmptyState
            icon={CircleSlash}
            title={refusal.status === 404 ? "This form does not exist" : "This form is closed"}
          >
            Ask whoever gave you the link.
          </EmptyState>
        ) : (
          <Loaded query={form}>
            {(data) => (
              <Form secret={secret} form={data} onSent={(run) => setQuery({ sent: run }, { replace: true })} />
            )}
          </Loaded>
        )}
      </div>
      <Logo />
    </main>
  );
}

function Form({ secret, form, onSent }: { secret: string; form: Schemas["Form"]; onSent: (run: string) => void }) {
  const answers = useAnswers(secret);
  const element = useRef<HTMLFormElement>(null);
  const submit = useMutation({
    mutationFn: () =>
      api.post<Schemas["Receipt"]>(`forms/${secret}/`, { input: toValues(form.inputs, answers.typed) }, answers.key),
    onSuccess: ({ id }) => {
      onSent(id);
      answers.forget();
    },
  });
  const errors = fieldErrors(submit.error);
  useEffect(() => {
    if (submit.error) element.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [submit.error]);

  return (
    <form
      ref={element}
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        answers.keep();
        submit.mutate();
      }}
    >
      <header>
        <h1>{form.title}</h1>
        {form.description && <p className="muted data-text">{form.description}</p>}
      </header>
      <InputFields
        inputs={form.inputs}
        typed={answers.typed}
        errorOf={(name) => errors.get(name)}
        onChange={answers.change}
      />
      {!form.inputs.some(({ name }) => errors.has(name)) && <ErrorNotice error={submit.error} />}
      <Button type="submit" variant="primary" busy={submit.isPending}>
        Send
      </Button>
    </form>
  );
}
