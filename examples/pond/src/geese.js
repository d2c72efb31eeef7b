export const honk = () => 'Honk!';
