import type { BindingTable, Words } from '../binding.ts';
import { fieldWith } from '../input/text-field.ts';
import { listIn } from '../list.ts';
import type { Store } from '../store/store.ts';
import { copy } from './copy.ts';
import { back, goTo, open, openFilter, stepPane, toggleAside, togglePage } from './navigation.ts';
import { nextTheme, toggleMouse, toggleNotify } from './preferences.ts';
import { move, movePage, scrollDetail } from './scrolling.ts';

const DETAIL_STEP = 3;

// biome-ignore format: one binding to a line reads as the table that it is
export const MOVING_KEYS: BindingTable<Store> = {
  open: { keys: ['enter'], label: ({ ui, link }): Words => ui.focus === 'list' && (link?.onEnter ? link.label : 'open'), help: 'Open the item, or go to what it leads to', motion: true, run: open },
  follow: { keys: ['f'], label: ({ link, ui }): Words => (link && !(link.onEnter && ui.focus === 'list') ? `go to ${link.label}` : false), help: 'Follow the cause: request, turn, sub-agent, process', unless: ({ link }): Words => !link && 'Nothing leads on from here.', run: (store): void => store.scene.link && goTo(store, store.scene.link) },
  back: { keys: ['escape'], label: ({ ui }): Words => (ui.focus === 'detail' || ui.page !== 'item' || ui.trail.length > 0 || ui.zoom || !!ui.filters[ui.pane]) && 'back', help: 'Go back', motion: true, run: back },
  filter: { keys: ['/'], label: ({ ui, lists }): Words => (listIn(lists, ui.pane).spec.searches ? 'search' : 'filter'), help: 'Filter the pane; in Sessions, search all transcripts', command: 'arka session search', run: openFilter },
  palette: { keys: [':'], label: 'commands', help: 'List every action', motion: true, run: (store): void => store.update({ dialog: { kind: 'palette', field: fieldWith(), index: 0 } }) },
  attention: { keys: ['!'], help: 'Show what needs you', run: (store): void => toggleAside(store, 'attention') },
  heartbeat: { keys: ['h'], label: 'heartbeat', help: 'Show the heartbeat', command: 'heartbeat status', run: (store): void => togglePage(store, 'heartbeat') },
  usage: { keys: ['$'], label: 'costs', help: 'Show usage and cost', command: 'arka usage', run: (store): void => togglePage(store, 'usage') },
  copy: { keys: ['Y'], help: 'Copy the result, or the marked or last turn', run: (store): void => store.perform(() => copy(store)) },
  zoom: { keys: ['z'], label: ({ ui }): Words => ui.focus === 'detail' && !ui.zoom && 'zoom', help: 'Zoom the list or the detail', run: (store): void => store.update({ zoom: !store.ui.zoom }) },
  down: { keys: ['j', 'down'], help: 'Down', motion: true, run: (store): void => move(store, 1) },
  up: { keys: ['k', 'up'], help: 'Up', motion: true, run: (store): void => move(store, -1) },
  'page-down': { keys: ['pagedown', 'ctrl+d'], help: 'A page down', motion: true, run: (store): void => movePage(store, 1) },
  'page-up': { keys: ['pageup', 'ctrl+u'], help: 'A page up', motion: true, run: (store): void => movePage(store, -1) },
  first: { keys: ['g', 'home'], help: 'To the top', motion: true, run: (store): void => move(store, 'start') },
  last: { keys: ['G', 'end'], help: 'To the bottom, and follow', motion: true, run: (store): void => move(store, 'end') },
  'detail-down': { keys: ['J'], help: 'Scroll the detail down from the list', motion: true, run: (store): void => scrollDetail(store, DETAIL_STEP) },
  'detail-up': { keys: ['K'], help: 'Scroll the detail up from the list', motion: true, run: (store): void => scrollDetail(store, -DETAIL_STEP) },
  'focus-detail': { keys: ['right'], help: 'Move to the detail', motion: true, run: (store): void => store.update({ focus: 'detail' }) },
  'focus-list': { keys: ['left'], help: 'Move to the list', motion: true, run: (store): void => (store.scene.covered ? back(store) : store.update({ focus: 'list' })) },
  'next-pane': { keys: ['tab'], help: 'Next pane', motion: true, run: (store): void => stepPane(store, 1) },
  'previous-pane': { keys: ['shift+tab'], help: 'Previous pane', motion: true, run: (store): void => stepPane(store, -1) },
};

// biome-ignore format: one binding to a line reads as the table that it is
export const PROGRAM_KEYS: BindingTable<Store> = {
  theme: { keys: ['T'], help: 'Change the theme: auto, dark, light, mono', run: nextTheme },
  mouse: { keys: ['M'], help: 'Turn the mouse off, to select text, or on', run: toggleMouse },
  notify: { keys: ['B'], help: 'Turn the bell and notifications on or off', run: toggleNotify },
  help: { keys: ['?'], label: 'help', help: 'Show the keys', run: (store): void => togglePage(store, 'help') },
  quit: { keys: ['q', 'ctrl+c'], label: 'quit', help: 'Quit', run: (store): void => store.screen.quit() },
};
