import type { ArkaProcess } from '../../../base/processes/process.ts';
import { confirmForSelected } from '../../actions/dialogs.ts';
import { refreshed, stopWords } from '../../actions/services.ts';
import { selectedIn } from '../../list.ts';
import type { Store } from '../../store/store.ts';
import { safeLine } from '../../text/format.ts';
import { processList } from './list.ts';

export function stopSelectedProcess(store: Store): void {
  const process = selectedIn(store.scene, processList) as ArkaProcess;
  const whose = process.otherHome ? "another home's " : '';
  const question = `Stop ${whose}${process.role} process ${process.pid} (${safeLine(process.command)})?`;
  confirmForSelected(store, question, async () => {
    const { stopProcess } = await import('../../../app/background/stop-process.ts');
    return refreshed(store, stopWords(`Process ${process.pid}`, await stopProcess(store.context, process)));
  });
}
