import { endHunt, startHunt } from "./hunts.js";
import { recordCodeMap } from "./record-code-map.js";
import { recordModelCall } from "./record-model-call.js";
import { endStage, startStage } from "./stages.js";

export const HUNT_ACTIONS = {
  start_hunt: startHunt,
  start_stage: startStage,
  record_code_map: recordCodeMap,
  record_model_call: recordModelCall,
  end_stage: endStage,
  end_hunt: endHunt,
};
