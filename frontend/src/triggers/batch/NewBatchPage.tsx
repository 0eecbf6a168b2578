import "../triggers.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { FileSpreadsheet, Play } from "lucide-react";
import { useState } from "react";
import { useLocation, useParams } from "wouter";
import { api } from "../../api/client";
import { Button, ErrorNotice, Field, Loaded, Loading, Notice, Page, plural } from "../../ui";
import { labelOf, type Input } from "../inputs";
import { useTriggers, type Batch, type FileQuestion, type Preview } from "../queries";
import { Matching } from "./Matching";
import { PreviewRows } from "./PreviewRows";
import { answered, formOf, questionsIn, takeFile, type ReadOptions, type Upload } from "./upload";

export default function NewBatchPage() {
  const { id = "" } = useParams();
  const triggers = useTriggers(id);
  const choose = useMutation({ mutationFn: takeFile });
  return (
    <Page
      title="New batch"
      parent={{ href: `/workflows/${id}/triggers`, label: triggers.data?.workflow_name || "Workflow" }}
    >
      <Loaded query={triggers}>
        {({ inputs }) => (
          <div className="triggers-column wide">
            <FilePicker name={choose.data?.file.name} inputs={inputs} onChoose={choose.mutate} />
            <ErrorNotice error={choose.error} />
            {choose.data && <Reading key={choose.data.id} workflow={id} upload={choose.data} />}
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function FilePicker({ name, inputs, onChoose }: { name?: string; inputs: Input[]; onChoose: (file: File) => void }) {
  const wanted = inputs.map((input) => labelOf(input) + (input.required ? "" : " (optional)")).join(", ");
  return (
    <div className="file-picker" data-chosen={Boolean(name)}>
      <FileSpreadsheet />
      <strong>{name ?? "Choose a CSV or Excel file, or drop it here"}</strong>
      <span className="muted">
        {name
          ? "Choose or drop another file"
          : `One run starts for each row. ${wanted ? `Columns: ${wanted}.` : "Each column becomes an input."}`}
      </span>
      <input
        type="file"
        aria-label="CSV or Excel file"
        accept=".csv,.tsv,.txt,.xlsx,.xlsm"
        onChange={({ target }) => {
          if (target.files?.[0]) onChoose(target.files[0]);
          target.value = ""; // the same file, once corrected, can be chosen again
        }}
      />
    </div>
  );
}

function Reading({ workflow, upload }: { workflow: string; upload: Upload }) {
  const [options, setOptions] = useState<ReadOptions>({});
  // Questions stay on show once answered, so that an answer can be changed.
  const [asked, setAsked] = useState<FileQuestion[]>([]);
  const preview = useQuery({
    queryKey: ["batch-preview", upload.id, options],
    queryFn: () => api.post<Preview>(`workflows/${workflow}/batches/preview/`, formOf(upload, options)),
    placeholderData: (earlier) => earlier,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const open = preview.data?.questions ?? questionsIn(preview.error);
  const questions = [...asked, ...open.filter(({ option }) => !asked.some((earlier) => earlier.option === option))];
  const wrongAnswer = open.some(({ option }) => options[option] !== undefined);
  return (
    <>
      {questions.map((question) => (
        <Question
          key={question.option}
          question={question}
          answer={String(options[question.option] ?? "")}
          onAnswer={(value) => {
            setAsked(questions);
            setOptions(answered(options, question.option, value));
          }}
        />
      ))}
      {(!open.length || wrongAnswer) && <ErrorNotice error={preview.error} />}
      {preview.error && !open.length && options.header_row !== undefined && (
        <div>
          <Button onClick={() => setOptions(answered(options, "header_row", ""))}>Find the header automatically</Button>
        </div>
      )}
      {preview.isPending && <Loading />}
      {preview.data && (
        <>
          <Matching preview={preview.data} options={options} onChange={setOptions} />
          <PreviewRows preview={preview.data} />
          <Start
            workflow={workflow}
            upload={upload}
            options={options}
            preview={preview.data}
            isStale={preview.isFetching}
            onRefused={preview.refetch}
          />
        </>
      )}
    </>
  );
}

function Question({
  question,
  answer,
  onAnswer,
}: {
  question: FileQuestion;
  answer: string;
  onAnswer: (value: string) => void;
}) {
  return (
    <Notice tone={answer ? "info" : "warning"}>
      <fieldset className="file-question">
        <legend>{question.text}</legend>
        {question.answers.map(({ value, label }) => (
          <label key={value} className="row">
            <input type="radio" name={question.option} checked={answer === value} onChange={() => onAnswer(value)} />
            {label}
          </label>
        ))}
      </fieldset>
    </Notice>
  );
}

interface StartProps {
  workflow: string;
  upload: Upload;
  options: ReadOptions;
  preview: Preview;
  isStale: boolean;
  onRefused: () => unknown;
}

function whyNot({ inputs, questions, valid, invalid }: Preview, skip: boolean) {
  if (inputs.some((input) => input.problem)) return "Choose a column for each marked input.";
  if (questions.length) return "Answer the question about the file first.";
  if (invalid && !(skip && valid)) return "Correct the file and choose it again, or skip the rows with errors.";
  return undefined;
}

function Start({ workflow, upload, options, preview, isStale, onRefused }: StartProps) {
  const [, navigate] = useLocation();
  const [skip, setSkip] = useState(false);
  const [concurrency, setConcurrency] = useState("8");
  const start = useMutation({
    mutationFn: () => {
      const form = formOf(upload, options, { skip_invalid: String(skip), concurrency, version: preview.version });
      return api.post<Batch>(`workflows/${workflow}/batches/`, form, upload.id);
    },
    onSuccess: ({ id }) => navigate(`/batches/${id}`, { replace: true }),
    onError: () => void onRefused(),
  });
  const obstacle = whyNot(preview, skip);
  return (
    <div className="batch-start stack">
      <ErrorNotice error={start.error} />
      <div className="row">
        <Field label="Rows at once">
          {(control) => (
            <select
              {...control}
              className="input"
              value={concurrency}
              onChange={(event) => setConcurrency(event.target.value)}
            >
              {[1, 2, 4, 8, 16, 32].map((count) => (
                <option key={count}>{count}</option>
              ))}
            </select>
          )}
        </Field>
        {preview.invalid > 0 && preview.valid > 0 && (
          <label className="row">
            <input type="checkbox" checked={skip} onChange={(event) => setSkip(event.target.checked)} />
            Skip {plural(preview.invalid, "row")} with errors
          </label>
        )}
        <span className="grow muted">{obstacle}</span>
        <Button
          variant="primary"
          icon={Play}
          disabled={Boolean(obstacle) || isStale}
          busy={start.isPending}
          onClick={() => start.mutate()}
        >
          Start {plural(preview.valid, "run")}
        </Button>
      </div>
    </div>
  );
}
