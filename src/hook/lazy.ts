// What a hook does once there is something to do. This brings the validator and the transcript readers with it, so it is
// only ever imported through `loadLazyModules`.

export { clip } from "../briefing/clip.js";
export { findingsForModel } from "../briefing/findings.js";
export { withPersonalSettings } from "../checkpoint/personal-settings.js";
export { editsOf } from "../shell/classify.js";
export { askForCheckpoint, promptedFor, saveWritten } from "./autosave.js";
export { brief } from "./brief.js";
