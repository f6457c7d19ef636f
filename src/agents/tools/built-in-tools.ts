import { explainInFull } from '../../base/refusal.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Isolation, Sandbox } from '../sandbox/sandbox.ts';
import { listFilesTool, readFileTool } from './files/read-tools.ts';
import { searchTool } from './files/search-tool.ts';
import { editFileTool, writeFileTool } from './files/write-tools.ts';
import { gitTool } from './git/git-tool.ts';
import { toolEnvironment } from './run-command.ts';
import { sandboxedShellTool, shellTool } from './shell-tool.ts';
import { skillTools } from './skill-tools.ts';
import type { ToolAccess, ToolSet, ToolWork } from './tool.ts';

async function sandboxFor(settings: Settings, isolation: Isolation, work: ToolWork): Promise<Sandbox | undefined> {
  const { openSandbox } = await import('../sandbox/open-sandbox.ts');
  return openSandbox({ isolation, paths: settings.paths, env: toolEnvironment(settings), job: work.job }).catch(
    (error) => {
      work.emit({ type: 'note', text: `Commands need approval, as ${explainInFull(error)}` });
      return undefined;
    },
  );
}

/** The file, git, shell and skill tools, then those of the MCP servers that `access` names. */
export async function openBuiltInTools(settings: Settings, access: ToolAccess, work: ToolWork): Promise<ToolSet> {
  const { isolation, mcp = [] } = access;
  const writing = [writeFileTool, editFileTool].map((tool) => (isolation ? { ...tool, grant: undefined } : tool));
  const skills = skillTools(settings);
  const [sandbox, served] = await Promise.all([
    isolation && sandboxFor(settings, isolation, work),
    mcp.length > 0 ? (await import('../mcp-servers/mcp-tools.ts')).openMcpTools(settings, mcp, work) : undefined,
  ]);
  const shell = sandbox ? sandboxedShellTool(sandbox) : shellTool;
  return {
    tools: [readFileTool, listFilesTool, searchTool, gitTool, ...writing, shell, ...skills, ...(served?.tools ?? [])],
    async close(): Promise<void> {
      await Promise.all([sandbox?.close(), served?.close()]);
    },
  };
}
