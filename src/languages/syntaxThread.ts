// The entry point of the parser thread.
import { serveSyntaxJobs } from '../syntax/workerThread';
import { adapters } from './registry';

serveSyntaxJobs(new Map(adapters.map(({ id, syntax }) => [id, syntax])));
