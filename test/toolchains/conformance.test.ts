import { subjects } from '../conformance/subjects';
import { describeConformance } from '../conformance/suite';

subjects.filter(({ isOptIn }) => isOptIn).forEach(describeConformance);
