import { type ComponentChildren, options } from "preact";
import { spellHidden } from "../../formats/hidden-marks.js";

/** Names the hidden marks in all text that any component draws, so that none reverses its neighbours. Ids and links keep theirs. */
export function spellAllText(): void {
  const spell = (children: ComponentChildren): ComponentChildren =>
    typeof children === "string" ? spellHidden(children) : Array.isArray(children) ? children.map(spell) : children;
  options.vnode = ({ props }) => {
    if (props.children) props.children = spell(props.children);
  };
}
