import { options, setOptions } from "../options.js";
import { reopen } from "../router.js";
import { LANGUAGES, language, setLanguage, t } from "../text/language.js";
import { choice, toggle } from "./controls.js";
import { openDialog } from "./dialog.js";
import { sound } from "./sound.js";

export function openOptions() {
  openDialog(
    t.options,
    choice(t.language, LANGUAGES, language, (code) => {
      setLanguage(code);
      reopen();
      openOptions();
    }),
    choice(t.pace, t.paces, options.pace, (pace) => setOptions({ pace })),
    toggle(t.fourColours, options.fourColours, (fourColours) => setOptions({ fourColours })),
    toggle(t.reducedMotion, options.reducedMotion, (reducedMotion) => setOptions({ reducedMotion })),
    toggle(t.sound, options.sound, (on) => {
      setOptions({ sound: on });
      sound("turn");
    }),
  );
}
