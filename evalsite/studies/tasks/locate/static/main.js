import { start } from "../../studies/js/main.js";
import { rate } from "../../studies/js/rate.js";
import { feedback } from "../../studies/js/search.js";
import { locate } from "./locate.js";

start({ locate, rate, feedback });
