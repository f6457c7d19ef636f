import type { Settings } from '../../base/settings/settings.ts';
import { gitTool } from './git-tool.ts';
import { listFilesTool, readFileTool } from './read-tools.ts';
import { searchTool } from './search-tool.ts';
import { shellTool } from './shell-tool.ts';
import { skillTools } from './skill-tools.ts';
import type { Tool } from './tool.ts';
import { editFileTool, writeFileTool } from './write-tools.ts';

export function builtInTools(settings: Settings): Tool[] {
  const fileTools = [readFileTool, listFilesTool, searchTool, gitTool, writeFileTool, editFileTool];
  return [...fileTools, shellTool, ...skillTools(settings)];
}
