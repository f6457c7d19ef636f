import {
  type ClientContext,
  client,
  type InitializeRequest,
  PROTOCOL_VERSION,
  type PromptResponse,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionNotification,
  type Stream,
} from '@agentclientprotocol/sdk/unstable';
import pLimit from 'p-limit';
import { version } from '../../../../package.json';
import { explainInFull, Refusal } from '../../../base/refusal.ts';
import type { Settings } from '../../../base/settings/settings.ts';
import { sleep } from '../../../base/wait.ts';
import { hasPersonsReason, Permissions } from '../../../gates/permissions.ts';
import { Workspace } from '../../tools/files/workspace.ts';
import type { MeteredCall } from '../../usage/meter.ts';
import { EngineFailure, type EngineRequest } from '../engine.ts';
import { withInstructions } from '../program-engine.ts';
import type { Partner } from './known-agents.ts';
import { serversFor } from './mcp-servers.ts';
import { answerWith, intentOf } from './permission.ts';
import { chooseAgentModel, enterAskingMode, openSession } from './session.ts';
import { Spending } from './spending.ts';
import { Timeline } from './timeline.ts';
import { hasEnded } from './tool-calls.ts';

const POLL_MS = 100;
/** How often an agent that stops at a refusal is told to go on. Without a limit it could ask again for ever. */
const MOST_EXPLANATIONS = 3;

const UNFINISHED: Record<string, string> = {
  max_tokens: 'reached its limit of tokens',
  max_turn_requests: 'reached its limit of steps',
  refusal: 'refused to go on',
  cancelled: 'stopped before it had finished',
};

/** One attempt's exchange with an agent, from `initialize` to the end of its last turn. */
export class Conversation {
  readonly #agent: ClientContext;
  readonly #secrets: string[];
  readonly #timeline: Timeline;
  readonly #workspace: Workspace;
  readonly #permissions: Permissions;
  readonly #oneAtATime = pLimit(1);
  #spending: Spending | undefined;
  /** The turn that is under way, as usage records it. */
  #call: MeteredCall | undefined;
  #sessionId = '';
  #canSteer = false;
  /** Settles when the agent has answered the prompt that it is working on. */
  #turn: Promise<PromptResponse> | undefined;
  /** What goes in as the next prompt. */
  #unsent: string[] = [];
  #refusals: { text: string; hasReason: boolean }[] = [];
  #explanations = 0;

  constructor(
    private readonly settings: Settings,
    private readonly partner: Partner,
    private readonly request: EngineRequest,
    stream: Stream,
  ) {
    this.#workspace = new Workspace(request.cwd, settings.paths, request.tools?.isolation);
    this.#secrets = [...settings.secrets];
    this.#timeline = new Timeline(partner.name, this.#workspace.root, this.#secrets, request.emit);
    this.#permissions = new Permissions(settings.security, request.tools ?? { allow: [] });
    this.#agent = client({ name: 'arka' })
      .onNotification('session/update', ({ params }) => this.#take(params))
      .onRequest('session/request_permission', ({ params }) => this.#oneAtATime(() => this.#decide(params)))
      .connect(stream).agent;
  }

  /** Initializes the agent and opens its session. Returns the first prompt. */
  async open(): Promise<string> {
    const { settings, request, partner } = this;
    const agent = this.#agent;
    const greeting: InitializeRequest = { protocolVersion: PROTOCOL_VERSION, clientInfo: { name: 'arka', version } };
    const { protocolVersion, agentCapabilities: can, _meta } = await agent.request('initialize', greeting);
    if (protocolVersion !== PROTOCOL_VERSION) {
      throw new EngineFailure(`${partner.name} speaks version ${protocolVersion} of the protocol, and Arka speaks 1`);
    }
    this.#canSteer = (_meta?.steering as { supported?: boolean } | undefined)?.supported === true;
    const { servers, secrets } = serversFor(settings, request, can);
    this.#secrets.push(...secrets);
    const session = await openSession(agent, request, servers, can?.loadSession === true);
    this.#sessionId = session.sessionId;

    if (!(await enterAskingMode(agent, session, partner.known))) {
      const text = `${partner.name} could not be put in an asking mode, so it may act without your approval.`;
      request.emit({ type: 'note', text, warns: true });
    }
    const model = await chooseAgentModel(agent, session, partner.model);
    this.#spending = new Spending(partner, model, session.loaded ? (request.session?.cost ?? 0) : 0, (usage) => {
      this.#call?.report(usage);
      request.emit(usage);
    });
    if (session.loaded) return request.message;
    request.emit({ type: 'session', id: session.sessionId });
    return withInstructions(request.instructions, request.prompt);
  }

  /** Prompts until the agent has answered and no message is waiting. */
  async talk(first: string): Promise<void> {
    for (let prompt = first; prompt !== ''; prompt = this.#unsent.splice(0).join('\n\n')) {
      await this.request.withinBudget?.();
      const { stopReason } = await this.request.meter.record(
        { provider: this.partner.name, model: this.#spending?.model },
        (call) => {
          this.#call = call;
          return this.#prompt(prompt);
        },
        () => this.#spending?.guess(),
      );
      this.#checkTurnEnd(stopReason);
      this.#unsent.push(...((await this.request.takeMessages?.()) ?? []));
    }
  }

  /** Asks the agent to stop, and settles when it has. */
  async cancel(): Promise<void> {
    if (!this.#turn) return;
    this.#timeline.endTurn('stopped');
    await Promise.allSettled([this.#turn, this.#agent.notify('session/cancel', { sessionId: this.#sessionId })]);
  }

  /**
   * Throws if the turn ended unfinished, unless a refusal explains that. ACP's refusals carry no reason, and some
   * agents silently end their turn at one, so the next prompt tells the agent what was refused and to go on.
   */
  #checkTurnEnd(stopReason: PromptResponse['stopReason']): void {
    const refusals = this.#refusals.splice(0);
    const isSilent = !this.#timeline.spoke;
    const toTell = refusals.filter(({ hasReason }) => hasReason || isSilent || stopReason === 'cancelled');
    const hasReason = toTell.some((refusal) => refusal.hasReason);
    if (hasReason || (toTell.length > 0 && this.#explanations++ < MOST_EXPLANATIONS)) {
      this.#unsent.unshift(...toTell.map(({ text }) => text), 'Go on without it, and say what you could not do.');
    } else if (stopReason !== 'end_turn' || (refusals.length > 0 && isSilent)) {
      throw new EngineFailure(`${this.partner.name} ${UNFINISHED[stopReason] ?? UNFINISHED.cancelled}`);
    }
  }

  async #prompt(text: string): Promise<PromptResponse> {
    this.request.signal.throwIfAborted();
    this.#spending?.beginTurn();
    const turn = this.#agent.request('session/prompt', {
      sessionId: this.#sessionId,
      prompt: [{ type: 'text', text }],
    });
    this.#turn = turn;
    try {
      const ended = Promise.allSettled([turn]);
      while (this.#canSteer && this.request.takeMessages && !(await Promise.race([ended, sleep(POLL_MS)]))) {
        for (const message of await this.request.takeMessages()) await this.#steer(message);
      }
      const response = await turn;
      this.#spending?.takeResponse(response);
      this.request.signal.throwIfAborted();
      this.#timeline.endTurn('no result');
      return response;
    } finally {
      this.#turn = undefined;
    }
  }

  async #steer(text: string): Promise<void> {
    // Without this, steering a turn that has just ended would start a new one that nobody awaits.
    const _meta = { steering: { idleBehavior: 'promptRequired' } };
    const params = { sessionId: this.#sessionId, prompt: [{ type: 'text', text }], _meta };
    const answer = await this.#agent.request<{ outcome?: string }>('_session/steering', params).catch(() => undefined);
    if (!answer || answer.outcome === 'promptRequired' || answer.outcome === 'failed') this.#unsent.push(text);
  }

  #take({ sessionId, update }: SessionNotification): void {
    // Updates outside a turn are a loaded session's replay, which the log already has.
    if (!this.#turn || sessionId !== this.#sessionId) return;
    if (update.sessionUpdate === 'usage_update') {
      this.#spending?.takeUpdate(update);
      this.request.emit({ type: 'context', used: update.used, window: update.size || undefined });
    }
    if (update.sessionUpdate === 'tool_call_update' && hasEnded(update)) this.#spending?.toolEnded();
    // Agents report a call that was killed as a success, or as the person's refusal.
    if (!this.request.signal.aborted) this.#timeline.take(update);
  }

  async #decide({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const { tools, signal } = this.request;
    if (signal.aborted) return { outcome: { outcome: 'cancelled' } };
    const { call, diff } = this.#timeline.asking(toolCall);
    const intent = intentOf(call, diff, this.#workspace, tools?.isolation !== undefined);
    try {
      // A turn cannot be paused for the budget, but it does wait for this answer, so the budget is checked here.
      await this.#call?.guessSoFar();
      await this.request.withinBudget?.();
      const refusal =
        tools && !tools.ownOnly
          ? await this.#permissions.refusalOf(intent)
          : new Refusal('blocked', 'not granted', 'A message from a chat can be granted nothing.');
      signal.throwIfAborted();
      if (refusal) {
        this.#timeline.refused(call, refusal.message);
        const text = `Your request to ${intent.summary} was ${explainInFull(refusal)}`;
        this.#refusals.push({ text, hasReason: hasPersonsReason(refusal) });
      }
      return answerWith(options, !refusal);
    } catch {
      return { outcome: { outcome: 'cancelled' } };
    }
  }
}
