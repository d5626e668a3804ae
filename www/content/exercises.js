// The exercises that ship with the page. The build gathers them from exercises/.

import { exerciseFiles } from '#build/exercises.js';
import { toLesson } from './lessons.js';

export const EXERCISES = exerciseFiles.map(toLesson);
