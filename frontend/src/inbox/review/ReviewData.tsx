import type { ComponentProps } from "react";
import { isObject } from "../../api/json";
import { DataView } from "../../ui";

const isBlank = (value: unknown) => value === null || (isObject(value) && !Object.keys(value).length);

/** A card of labelled values, or nothing when there are none. */
export function ReviewData(props: ComponentProps<typeof DataView>) {
  return isBlank(props.value) ? null : (
    <div className="card review-data">
      <DataView {...props} />
    </div>
  );
}
